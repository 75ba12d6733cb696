"""Classification of text pairs into the labels of a trained model."""
