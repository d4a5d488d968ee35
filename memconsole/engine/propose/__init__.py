"""What could be cleaned in these notes?"""
