"""`memconsole check`: what a rewrite of memory files lost. It needs no server and no database."""
