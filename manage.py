#!/usr/bin/env python
"""Django's command line. It uses DATABASE_URL, or else the database of a running `memconsole up`."""

import os
import sys

from django.core.management import execute_from_command_line

if __name__ == "__main__":
    os.environ.setdefault("DJANGO_SETTINGS_MODULE", "memconsole.project.settings")
    execute_from_command_line(sys.argv)
