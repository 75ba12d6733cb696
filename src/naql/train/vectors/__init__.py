"""Training of the language packs' word vector tables."""
