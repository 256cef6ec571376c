using System.Collections.Generic;
using System.Linq;

namespace LoraxMod
{
    // A field of a node type.
    public sealed class SchemaField
    {
        public bool Multiple { get; internal set; }
        public bool Required { get; internal set; }
        public string[] Types { get; internal set; }
    }

    // The named node types of a grammar. A type that it lacks has no fields and no children.
    public sealed class SchemaReader
    {
        readonly Dictionary<string, Json> types = new Dictionary<string, Json>();
        readonly Json schema;

        // Either the language or the text of a node-types.json may be null.
        internal SchemaReader(string language, string nodeTypesJson)
        {
            schema = Json.Parse(SyntaxProcess.Ask(new Request("schema").With("language", language).With("schema", nodeTypesJson)));
            foreach (Json type in schema["node_types"].Items) types[type["type"].Text] = type;
        }

        public static SchemaReader FromFile(string path) { return FromJson(SourceFile.Read(path)); }
        public static SchemaReader FromJson(string json) { return new SchemaReader(null, json ?? ""); }

        public string[] GetNodeTypes() { return types.Keys.ToArray(); }
        public bool HasNodeType(string nodeType) { return types.ContainsKey(nodeType); }
        public string[] GetFieldNames(string nodeType) { return GetFields(nodeType).Keys.ToArray(); }
        public bool HasField(string nodeType, string fieldName) { return GetFields(nodeType).ContainsKey(fieldName); }
        public string[] GetChildrenTypes(string nodeType) { return Part(nodeType, "children").Select(type => type.Text).ToArray(); }
        public string GetIdentityField(string nodeType) { return ResolveIntent(nodeType, "identifier"); }

        public Dictionary<string, SchemaField> GetFields(string nodeType)
        {
            return Part(nodeType, "fields").ToDictionary(
                field => field["name"].Text,
                field => new SchemaField { Multiple = field["multiple"].IsTrue, Required = field["required"].IsTrue, Types = field["types"].Texts });
        }

        public string[] GetFieldTypes(string nodeType, string fieldName)
        {
            SchemaField field;
            return GetFields(nodeType).TryGetValue(fieldName, out field) ? field.Types : new string[0];
        }

        // Maps every role to the field that plays it, or to null.
        public Dictionary<string, string> GetExtractionPlan(string nodeType)
        {
            return schema["roles"].Texts.ToDictionary(role => role, role => ResolveIntent(nodeType, role));
        }

        public string ResolveIntent(string nodeType, string intent)
        {
            return Part(nodeType, "plan").Where(role => role.Name == intent).Select(role => role.Text).FirstOrDefault();
        }

        public override string ToString() { return "SchemaReader(" + types.Count + " node types)"; }

        IEnumerable<Json> Part(string nodeType, string name)
        {
            return HasNodeType(nodeType) ? types[nodeType][name].Items : new Json[0];
        }
    }
}
