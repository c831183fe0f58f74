"""From JSON records to files for the user."""
