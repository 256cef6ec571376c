// Jaro-Winkler similarity. It is C# because grouping a log compares millions of
// characters, and C# 5 because that is what Windows PowerShell compiles.
using System;
using System.Collections.Generic;

namespace AgentBlocks
{
    public static class Similarity
    {
        // Of returns 1 for equal strings, and 0 for strings with nothing in common.
        // Case is ignored. Unlike in Winkler's definition, half a transposition counts
        // and a common prefix always raises the score: users' thresholds rely on both.
        public static double Of(string a, string b)
        {
            a = a.ToUpperInvariant();
            b = b.ToUpperInvariant();
            if (a == b) return 1;
            int reach = Math.Max(Math.Max(a.Length, b.Length) / 2 - 1, 0);
            var taken = new bool[b.Length];
            var common = new char[a.Length];
            int matches = 0;
            for (int i = 0; i < a.Length; i++)
            {
                int end = Math.Min(i + reach + 1, b.Length);
                for (int j = Math.Max(i - reach, 0); j < end; j++)
                {
                    if (a[i] != b[j] || taken[j]) continue;
                    taken[j] = true;
                    common[matches++] = a[i];
                    break;
                }
            }
            if (matches == 0) return 0;

            int misplaced = 0;
            for (int j = 0, k = 0; j < b.Length; j++)
            {
                if (taken[j] && b[j] != common[k++]) misplaced++;
            }
            double m = matches;
            double jaro = (m / a.Length + m / b.Length + (m - misplaced / 2.0) / m) / 3;

            int prefix = 0;
            while (prefix < Math.Min(4, Math.Min(a.Length, b.Length)) && a[prefix] == b[prefix]) prefix++;
            return jaro + prefix * 0.1 * (1 - jaro);
        }

        // Leaders returns, for each text, the index of the first member of its group.
        public static int[] Leaders(string[] texts, double threshold)
        {
            var leaders = new List<int>();
            var seen = new Dictionary<string, int>();
            var result = new int[texts.Length];
            for (int i = 0; i < texts.Length; i++)
            {
                string text = texts[i];
                if (seen.TryGetValue(text, out result[i])) continue;
                int found = leaders.FindIndex(leader => Of(text, texts[leader]) >= threshold);
                if (found < 0) leaders.Add(i);
                seen[text] = result[i] = found < 0 ? i : leaders[found];
            }
            return result;
        }
    }
}
