leeway_suite(solids leeway_support)
