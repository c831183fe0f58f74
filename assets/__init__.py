"""Style sheets and scripts of the dashboard, a file for each component."""
