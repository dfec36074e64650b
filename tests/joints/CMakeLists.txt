leeway_suite(joints leeway_support)
