"""Profiles from web pages (ArnetMiner, section 4). Nothing here touches the network: callers bring the pages."""
