package store

import "database/sql"

// numbered are the tables whose IDs people and servers hold on to, and so are never used twice.
var numbered = []string{"versions", "queue", "tries", "improvements", "samples"}

// nextNumber selects the number for a new row of one of those.
func (tx *Tx) nextNumber(table string) *sql.Row {
	return tx.row(`SELECT COALESCE(MAX(number), 0) + 1 FROM
		(SELECT MAX(number) AS number FROM `+table+` UNION ALL SELECT used FROM numbers WHERE name = $1) AS taken`, table)
}

// reserveNumbers keeps the numbers that a table has used in from out of use in tx.
func (tx *Tx) reserveNumbers(from *Tx, table string) error {
	var next int64
	if err := from.nextNumber(table).Scan(&next); err != nil {
		return err
	}
	return tx.exec(`INSERT INTO numbers (name, used) VALUES ($1, $2) ON CONFLICT (name) DO UPDATE SET used = $2 WHERE numbers.used < $2`, table, next-1)
}
