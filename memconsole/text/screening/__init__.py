"""Finding secrets and planted instructions in a text. It needs no Django."""
