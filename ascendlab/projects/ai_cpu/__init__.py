"""AI CPU operators: their repository, their descriptions and their build."""
