"""Split text into claims, and decide whether one text still says what another did."""
