"""Is this note a repeat of that one, an update, an exception, or neither?"""
