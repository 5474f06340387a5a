// Generate prints the example's corpus: every complaint with every ending. No
// customer wrote these tickets, and the labels follow from the two tables.
package main

import "fmt"

var complaints = []struct{ queue, text string }{
	{"billing", "The invoice shows the wrong company name."},
	{"billing", "I was promised a refund last month."},
	{"billing", "My card was charged twice."},
	{"billing", "I need a receipt for my last order."},
	{"shipping", "My parcel came with a corner crushed."},
	{"shipping", "The courier left the box next door."},
	{"shipping", "The delivery date has moved three times."},
	{"shipping", "The tracking page has not changed all week."},
	{"account", "The link to reset my password has expired."},
	{"account", "I get a blank page when I log in."},
	{"account", "My profile still has my old surname."},
	{"account", "I lost the phone with my two-factor codes."},
	{"other", "Is there a larger size of the blue lamp?"},
	{"other", "Your shop's opening hours seem wrong online."},
}

var endings = []struct {
	urgent bool
	text   string
}{
	{false, "Thanks in advance."},
	{false, "There is no hurry."},
	{false, "Could someone have a look?"},
	{false, "Next week would be fine."},
	{true, "I need an answer today."},
	{true, "Please see to it right away."},
	{true, "I cannot work until I hear from you."},
}

func main() {
	for i, c := range complaints {
		for j, e := range endings {
			fmt.Printf(`{"id": "%c%d", "input": {"text": %q}, "expected": {"queue": %q, "urgent": %t}, "tags": [%[4]q]}`+"\n",
				'a'+i, j+1, c.text+" "+e.text, c.queue, e.urgent)
		}
	}
}
