(function_signature name: (_) @name) @function
(method_signature name: (property_identifier) @name) @method
(abstract_method_signature name: (_) @name) @method
(abstract_class_declaration name: (_) @name body: (_) @body) @class
(interface_declaration name: (_) @name body: (_) @body) @interface
(enum_declaration name: (_) @name body: (_) @body) @enum
(enum_body [(property_identifier) @name @attribute (enum_assignment name: (_) @name @attribute)])
(type_alias_declaration name: (_) @name value: (_) @body) @type
(internal_module name: (_) @name body: (_) @body) @namespace
(extends_clause value: (_) @base)
(extends_type_clause type: (_) @base)
(interface_body (index_signature) @base)

(public_field_definition name: (_) @name value: (_)? @body) @attribute
(public_field_definition name: (_) @name value: (arrow_function body: (_) @body)) @method
(interface_body (property_signature name: (property_identifier) @name) @attribute)
(type_alias_declaration value: (object_type (property_signature name: (property_identifier) @name) @attribute))
(required_parameter [(accessibility_modifier) "readonly"] pattern: (identifier) @name @attribute)
(optional_parameter [(accessibility_modifier) "readonly"] pattern: (identifier) @name @attribute)

(import_require_clause (identifier) @alias source: (string (string_fragment) @module))
(type_identifier) @reference
