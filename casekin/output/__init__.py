"""What a lawyer takes away: the similar-case report (类案检索报告), and tables of hits."""
