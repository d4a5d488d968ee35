"""Whether some texts say a claim. All four questions rest on this."""
