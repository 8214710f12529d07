"""Times every feature beside the fastest peer that does the same job, and prints the results as Markdown.

rows/       what is timed: a list of rows for each topic
inputs      what it is timed on
ours, peers who is timed
timing      how
"""
