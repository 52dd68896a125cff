"""What a row stands for: one case, a count of cases, or one of a subject's visits."""
