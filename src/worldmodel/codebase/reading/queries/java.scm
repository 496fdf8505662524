(class_declaration name: (_) @name body: (_) @body) @class
(record_declaration name: (_) @name body: (_) @body) @class
(interface_declaration name: (_) @name body: (_) @body) @interface
(annotation_type_declaration name: (_) @name body: (_) @body) @interface
(enum_declaration name: (_) @name body: (_) @body) @enum
(method_declaration name: (_) @name body: (_)? @body) @method
(annotation_type_element_declaration name: (_) @name) @method
(constructor_declaration name: (_) @name body: (_) @body) @method
(field_declaration declarator: (variable_declarator name: (_) @name @attribute))
(constant_declaration declarator: (variable_declarator name: (_) @name @attribute))
(record_declaration parameters: (formal_parameters (formal_parameter name: (_) @name) @attribute))
(enum_constant name: (_) @name @attribute)
(superclass (_) @base)
(super_interfaces (type_list (_) @base))
(extends_interfaces (type_list (_) @base))
; Annotation processors add members.
(class_declaration (modifiers [(marker_annotation) (annotation)] @base) (#not-match? @base "^@(Suppress|Deprecated)"))
(field_declaration (modifiers [(marker_annotation) (annotation)] @base) (#match? @base "^@(Getter|Setter|With)"))

(package_declaration [(identifier) (scoped_identifier)] @package)
(import_declaration (scoped_identifier scope: (_) @module name: (_) @imported) .)
(import_declaration (_) @module (asterisk) @imported)

(method_invocation !object name: (_) @call)
(method_invocation object: (_) name: (_) @member)
(method_invocation object: (identifier) @reference)
(field_access object: (identifier) @reference)
(field_access field: (identifier) @member)
(method_reference (identifier) @reference)
(marker_annotation name: (identifier) @reference)
(annotation name: (identifier) @reference)
(type_identifier) @reference

(annotation
  name: (identifier) @verb
  arguments: (annotation_argument_list [
    (string_literal (string_fragment) @route)
    (element_value_pair key: (_) @_key value: (string_literal (string_fragment) @route) (#match? @_key "^(value|path)$"))])
  (#match? @verb "^((Get|Post|Put|Patch|Delete|Request)Mapping|Path)$"))
