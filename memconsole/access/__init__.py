"""Who may do what: people, sign-in links and keys."""
