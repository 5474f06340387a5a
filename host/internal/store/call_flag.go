package store

// FlagCall adds flags to a recorded call.
func (tx *Tx) FlagCall(id string, more []string) error {
	c, err := tx.Call(id)
	if err != nil {
		return err
	}
	flags, err := listJSON(append(c.Flags, more...))
	if err != nil {
		return err
	}
	return tx.exec(`UPDATE calls SET flags = $1 WHERE id = $2`, string(flags), id)
}
