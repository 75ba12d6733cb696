format: 1
quotation_marks:
  - "» «"  # keyboard layouts differ in which mark opens
  - "” “"
  - "<< >>"
  - "(( ))"
bibliography_headings:
  - منابع
  - مراجع
  - مآخذ
  - منابع و مآخذ
  - منابع و مراجع
  - فهرست منابع
  - فهرست مراجع
  - فهرست منابع و مآخذ
  - فهرست منابع و مراجع
  - منابع فارسی
  - منابع انگلیسی
  - منابع لاتین
  - کتاب‌نامه
  - کتاب‌شناسی
fonts: [Vazirmatn, Noto Naskh Arabic, Geeza Pro, Segoe UI, Tahoma]
font_size: 1.1
line_height: 2
