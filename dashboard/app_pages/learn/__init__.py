"""The Learn page's lessons. Each fills a column of words and a column of pictures."""
