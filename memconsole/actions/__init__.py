"""Use cases that the pages, the routes and the command share."""
