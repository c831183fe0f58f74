"""The dashboard. It reads through the store's queries, and keeps no state of its own: the URL holds the view."""
