"""Beyond the one best hypothesis: how likely is each rule, and each missing membership?"""
