using System;
using System.Collections.Generic;
using System.Linq;

namespace LoraxMod
{
    // Reorder is never produced. It is here for scripts that name it.
    public enum ChangeType { Add, Remove, Rename, Modify, Move, Reorder }

    // Where a declaration starts. It also reads like the tuple (line, column).
    public struct Location
    {
        public int Line { get; internal set; }
        public int Column { get; internal set; }
        public int Item1 { get { return Line; } }
        public int Item2 { get { return Column; } }
        public int this[int index] { get { return new[] { Line, Column }[index]; } }

        public override string ToString() { return "(" + Line + ", " + Column + ")"; }
    }

    public sealed class SemanticChange
    {
        internal SemanticChange(Json change)
        {
            ChangeType = (ChangeType)Enum.Parse(typeof(ChangeType), change["type"].Text, true);
            NodeType = change["node_type"].Text;
            Path = change["path"].Text;
            OldIdentity = change["old_identity"].Text;
            NewIdentity = change["new_identity"].Text;
            OldValue = change["old_value"].Text;
            NewValue = change["new_value"].Text;
            NodeInfo = ReadNodeInfo(change["node_info"]);
            OldLocation = ReadLocation(change["old_location"]);
            NewLocation = ReadLocation(change["new_location"]);
        }

        public ChangeType ChangeType { get; private set; }
        public string NodeType { get; private set; }
        public string Path { get; private set; }
        public string OldIdentity { get; set; }
        public string NewIdentity { get; set; }
        public string OldValue { get; set; }
        public string NewValue { get; set; }
        public Dictionary<string, object> NodeInfo { get; set; }
        public Location? OldLocation { get; set; }
        public Location? NewLocation { get; set; }

        internal string Kind { get { return ChangeType.ToString().ToLowerInvariant(); } }

        public Dictionary<string, object> ToDict()
        {
            var all = new Dictionary<string, object>
            {
                { "type", Kind }, { "node_type", NodeType }, { "path", Path },
                { "old_identity", OldIdentity }, { "new_identity", NewIdentity },
                { "old_value", OldValue }, { "new_value", NewValue }, { "node_info", NodeInfo },
                { "old_location", AsDictionary(OldLocation) }, { "new_location", AsDictionary(NewLocation) },
            };
            return all.Where(entry => entry.Value != null).ToDictionary(entry => entry.Key, entry => entry.Value);
        }

        static Dictionary<string, int> AsDictionary(Location? place)
        {
            if (place == null) return null;
            return new Dictionary<string, int> { { "line", place.Value.Line }, { "column", place.Value.Column } };
        }

        static Location? ReadLocation(Json place)
        {
            if (place.IsEmpty) return null;
            return new Location { Line = place["line"].Number, Column = place["column"].Number };
        }

        static Dictionary<string, object> ReadNodeInfo(Json node)
        {
            if (node.IsEmpty) return null;
            return new Dictionary<string, object>
            {
                { "node_type", node["node_type"].Text },
                { "start_line", node["start_line"].Number },
                { "end_line", node["end_line"].Number },
                { "text", node["text"].Text },
                { "extractions", node["extractions"].Items.ToDictionary(role => role.Name, role => role.Text) },
            };
        }
    }

    public sealed class DiffResult
    {
        internal DiffResult(Json diff)
        {
            Changes = diff["changes"].Items.Select(change => new SemanticChange(change)).ToList();
            Summary = Changes.GroupBy(change => change.Kind).ToDictionary(kind => kind.Key, kind => kind.Count());
        }

        public List<SemanticChange> Changes { get; private set; }
        public Dictionary<string, int> Summary { get; private set; }
        public bool HasChanges { get { return Changes.Count > 0; } }

        public Dictionary<string, object> ToDict()
        {
            return new Dictionary<string, object> { { "changes", Changes.ConvertAll(change => change.ToDict()) }, { "summary", Summary } };
        }
    }
}
