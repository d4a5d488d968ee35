"""Where did each old claim go, and what is new?"""
