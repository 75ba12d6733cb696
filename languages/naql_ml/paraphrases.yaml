# For `naql explain --method paper`. X and Y match identical segments; patterns are symmetric.
format: 1
patterns:
  - X അല്ലെങ്കിൽ Y = Y അല്ലെങ്കിൽ X  # or
  - X അഥവാ Y = Y അഥവാ X            # or
  - X എന്ന Y = Y X                 # called
  - X ആയ Y = Y X                  # who is

# Words that differ only by one of these suffixes count as identical: the genitive, the plural, and "and".
endings: യുടെ ുടെ ിന്റെ കൾ യും വും ും
