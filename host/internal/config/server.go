package config

// Server is what only "airlock serve" obeys.
type Server struct {
	Budgets Budgets
	Record  Record
	Audit   Audit
	HTTP    HTTP
	Confirm Confirm
	Console Console
}

func readServer(n *node) (s Server) {
	n.fields(keys{
		"budgets": set(&s.Budgets, readBudgets),
		"record":  set(&s.Record, readRecord),
		"audit":   set(&s.Audit, readAudit),
		"http":    set(&s.HTTP, readHTTP),
		"confirm": set(&s.Confirm, readConfirm),
		"console": set(&s.Console, readConsole),
	})
	return s
}
