"""The Explore page: the map, and the views that are linked to it."""
