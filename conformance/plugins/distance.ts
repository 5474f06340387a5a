// The work of the Go plugin distance, for the benchmarks to compare.

export default ({ a, b }: { a: string; b: string }) => ({
  distance: levenshtein([...a], [...b]),
  numbers: a.match(/[0-9]+/g)?.length ?? 0,
})

function levenshtein(a: string[], b: string[]): number {
  const row: number[] = []
  for (let j = 0; j <= b.length; j++) row.push(j)
  for (let i = 0; i < a.length; i++) {
    const x = a[i]
    let diagonal = row[0]
    row[0] = i + 1
    for (let j = 0; j < b.length; j++) {
      if (x !== b[j]) diagonal++
      const above = row[j + 1]
      row[j + 1] = Math.min(diagonal, row[j] + 1, above + 1)
      diagonal = above
    }
  }
  return row[b.length]
}
