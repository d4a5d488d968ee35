"""What does this query recall?"""
