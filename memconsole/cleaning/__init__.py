"""What a clean-up should do to some texts: find repeats, updates and routine logs. No database."""
