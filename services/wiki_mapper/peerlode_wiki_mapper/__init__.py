"""Maps text to terms and Wikipedia concepts, and ranks experts as EFS does."""
