"""Texts in, findings and rows out. Nothing here touches a store."""
