leeway_suite(kinds leeway_support)
