leeway_suite(robots leeway_support)
