"""Chart colours that read on both the light and the dark theme, and on paper."""

BLUE, ORANGE, GREEN, RED, PURPLE, GREY = "#3b7dd8", "#e08a1e", "#1f9e7a", "#d1495b", "#8e6fd1", "#7d8896"
CATEGORIES = [BLUE, ORANGE, GREEN, RED, PURPLE, "#4fb3d9", "#b5892f", "#d277b0", GREY, "#7fa83b"]
TEXT = "currentColor"
"""The colour of the text around the chart."""
