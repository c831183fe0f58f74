"""What is measured. `catalogue` lists it all."""
