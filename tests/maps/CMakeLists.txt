leeway_suite(maps leeway_support)
