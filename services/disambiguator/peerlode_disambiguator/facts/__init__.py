"""What people's pages and editors say of them: position, homepage, degrees, contact details and the like."""
