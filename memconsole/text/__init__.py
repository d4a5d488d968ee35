"""Reading text by code: splitting it, exact values, names, and screening. No model and no I/O."""
