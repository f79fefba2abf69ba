"""What the lab's commands say, in one shape that both a terminal and an HTML page can show."""
