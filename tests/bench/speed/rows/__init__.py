from speed.rows import app, default, files, ica, live, projections, room_methods, situations, tools

TOPICS = (default, situations, room_methods, ica, live, tools, files, projections, app)
ROWS = [row for topic in TOPICS for row in topic.ROWS]
