"""What the actions do. Each takes the page that it was started from and the typed argument, if any."""
