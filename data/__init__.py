"""The demo and the fitted files; see README.md."""
