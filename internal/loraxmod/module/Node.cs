using System;
using System.Collections.Generic;

namespace LoraxMod
{
    // A node of a syntax tree. It keeps offsets into the source, and makes text only when
    // asked, because each level of a tree would otherwise hold another copy of the file.
    public sealed class ExtractedNode
    {
        // Where each number is in a row of the table that `paddock-syntax parse --table` prints.
        internal const int DepthAt = 0;
        const int TypeAt = 1, StartAt = 2, EndAt = 3, StartLineAt = 4, StartColumnAt = 5, EndLineAt = 6, EndColumnAt = 7, RolesAt = 8;

        readonly NodeTable table;
        readonly int[] row;
        Dictionary<string, string> extractions;
        List<ExtractedNode> children;

        internal ExtractedNode(NodeTable table, int[] row)
        {
            this.table = table;
            this.row = row;
        }

        public string NodeType { get { return table.Types[row[TypeAt]]; } }
        public int StartLine { get { return row[StartLineAt]; } }
        public int EndLine { get { return row[EndLineAt]; } }
        public int StartColumn { get { return row[StartColumnAt]; } }
        public int EndColumn { get { return row[EndColumnAt]; } }
        public string Text { get { return table.Slice(row[StartAt], row[EndAt]); } }

        public Dictionary<string, string> Extractions
        {
            get
            {
                if (extractions != null) return extractions;
                var texts = new Dictionary<string, string>();
                for (int i = RolesAt; i < row.Length; i += 3) texts[table.Roles[row[i]]] = table.Slice(row[i + 1], row[i + 2]);
                extractions = texts;
                return texts;
            }
        }

        public List<ExtractedNode> Children { get { return children ?? (children = new List<ExtractedNode>()); } }

        public string Identity
        {
            get
            {
                string identity;
                Extractions.TryGetValue("identifier", out identity);
                return identity;
            }
        }

        // This does not recurse, because a stack overflow would end PowerShell.
        public Dictionary<string, object> ToDict()
        {
            var root = new Dictionary<string, object>();
            var pending = new Stack<Tuple<ExtractedNode, Dictionary<string, object>>>();
            pending.Push(Tuple.Create(this, root));
            while (pending.Count > 0)
            {
                ExtractedNode node = pending.Peek().Item1;
                Dictionary<string, object> dictionary = pending.Pop().Item2;
                dictionary["node_type"] = node.NodeType;
                dictionary["start_line"] = node.StartLine;
                dictionary["end_line"] = node.EndLine;
                dictionary["text"] = node.Text;
                dictionary["extractions"] = node.Extractions;
                if (node.Children.Count == 0) continue;
                var below = node.Children.ConvertAll(child => new Dictionary<string, object>());
                dictionary["children"] = below;
                for (int i = 0; i < below.Count; i++) pending.Push(Tuple.Create(node.Children[i], below[i]));
            }
            return root;
        }
    }

    // What the nodes of one reply share.
    sealed class NodeTable
    {
        readonly string source;
        public readonly string[] Types;
        public readonly string[] Roles;

        NodeTable(string source, Json header)
        {
            this.source = source;
            Types = header["types"].Texts;
            Roles = header["roles"].Texts;
        }

        public string Slice(int start, int end) { return source.Substring(start, end - start); }

        // Returns the nodes of depth 0. A node whose type isWanted refuses is no one's child.
        public static List<ExtractedNode> Read(byte[] reply, string source, Predicate<string> isWanted)
        {
            int position = Array.IndexOf(reply, (byte)'\n') + 1;
            var table = new NodeTable(source, Json.Parse(reply, position));
            var numbers = new List<int>();
            var tops = new List<ExtractedNode>();
            var ancestors = new List<ExtractedNode>();
            for (int left = ReadRow(reply, ref position, numbers)[0]; left > 0; left--)
            {
                int[] row = ReadRow(reply, ref position, numbers);
                var node = new ExtractedNode(table, row);
                int depth = row[ExtractedNode.DepthAt];
                if (depth == 0) tops.Add(node);
                else if (isWanted(node.NodeType)) ancestors[depth - 1].Children.Add(node);
                ancestors.RemoveRange(depth, ancestors.Count - depth);
                ancestors.Add(node);
            }
            return tops;
        }

        static int[] ReadRow(byte[] reply, ref int position, List<int> numbers)
        {
            numbers.Clear();
            for (int number = 0; ; )
            {
                byte next = reply[position++];
                if (next >= '0')
                {
                    number = number * 10 + next - '0';
                    continue;
                }
                numbers.Add(number);
                number = 0;
                if (next == '\n') return numbers.ToArray();
            }
        }
    }
}
