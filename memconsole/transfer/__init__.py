"""Taking a whole space out of the database, and putting it back."""
