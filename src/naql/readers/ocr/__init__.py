"""Read scans and pictures of text with Tesseract. Only `tesseract` imports without the extra `ocr`."""
