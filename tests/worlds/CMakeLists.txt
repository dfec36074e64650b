leeway_suite(worlds leeway_support)
