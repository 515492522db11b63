package io.messagingfailure.internal.boot3;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.springframework.asm.AnnotationVisitor;
import org.springframework.asm.ClassReader;
import org.springframework.asm.ClassVisitor;
import org.springframework.asm.FieldVisitor;
import org.springframework.asm.Handle;
import org.springframework.asm.Label;
import org.springframework.asm.MethodVisitor;
import org.springframework.asm.Opcodes;
import org.springframework.asm.SpringAsmInfo;
import org.springframework.asm.Type;

/** What a class file declares, and what it needs of other classes. Names are the JVM's, with slashes. */
final class ClassFile extends ClassVisitor {

    /** A field or a method. The signature of an annotation's attribute ends before its return type. */
    record Member(String owner, String signature) {}

    final String name;
    final int access;
    final List<String> parents = new ArrayList<>();

    /** The access flags of each member, by signature. */
    final Map<String, Integer> declared = new HashMap<>();

    final Set<String> usedTypes = new HashSet<>();
    final Set<Member> usedMembers = new HashSet<>();

    ClassFile(byte[] bytes) {
        super(SpringAsmInfo.ASM_VERSION);
        ClassReader reader = new ClassReader(bytes);
        name = reader.getClassName();
        access = reader.getAccess();
        if (reader.getSuperName() != null) {
            parents.add(reader.getSuperName());
        }
        parents.addAll(List.of(reader.getInterfaces()));
        usedTypes.addAll(parents);
        reader.accept(this, ClassReader.SKIP_DEBUG | ClassReader.SKIP_FRAMES);
    }

    boolean isAbstract() {
        return (access & Opcodes.ACC_ABSTRACT) != 0;
    }

    @Override
    public AnnotationVisitor visitAnnotation(String descriptor, boolean visible) {
        return visible ? new Attributes(descriptor) : null;
    }

    @Override
    public FieldVisitor visitField(int flags, String field, String descriptor, String generics, Object value) {
        declared.put(field + ":" + descriptor, flags);
        use(Type.getType(descriptor));
        return null;
    }

    @Override
    public MethodVisitor visitMethod(int flags, String method, String descriptor, String generics, String[] thrown) {
        declared.put(method + descriptor, flags);
        use(Type.getType(descriptor));
        return new Code();
    }

    private void use(Object constant) {
        if (constant instanceof Handle handle) {
            boolean field = handle.getTag() <= Opcodes.H_PUTSTATIC;
            use(handle.getOwner(), handle.getName() + (field ? ":" : "") + handle.getDesc());
        } else if (constant instanceof Type type && type.getSort() == Type.METHOD) {
            List.of(type.getArgumentTypes()).forEach(this::use);
            use(type.getReturnType());
        } else if (constant instanceof Type type && type.getSort() == Type.ARRAY) {
            use(type.getElementType());
        } else if (constant instanceof Type type && type.getSort() == Type.OBJECT) {
            usedTypes.add(type.getInternalName());
        }
    }

    private void use(String owner, String signature) {
        if (!owner.startsWith("[")) {
            usedTypes.add(owner);
            usedMembers.add(new Member(owner, signature));
        }
    }

    private final class Attributes extends AnnotationVisitor {

        private final String owner;

        Attributes(String descriptor) {
            super(SpringAsmInfo.ASM_VERSION);
            owner = Type.getType(descriptor).getInternalName();
            usedTypes.add(owner);
        }

        @Override
        public void visit(String attribute, Object value) {
            use(owner, attribute + "()");
        }

        @Override
        public void visitEnum(String attribute, String descriptor, String value) {
            use(owner, attribute + "()");
            use(Type.getType(descriptor).getInternalName(), value + ":" + descriptor);
        }

        /** The classes that a condition names may be missing, so the elements do not count. */
        @Override
        public AnnotationVisitor visitArray(String attribute) {
            use(owner, attribute + "()");
            return null;
        }
    }

    private final class Code extends MethodVisitor {

        Code() {
            super(SpringAsmInfo.ASM_VERSION);
        }

        @Override
        public AnnotationVisitor visitAnnotation(String descriptor, boolean visible) {
            return ClassFile.this.visitAnnotation(descriptor, visible);
        }

        @Override
        public AnnotationVisitor visitParameterAnnotation(int parameter, String descriptor, boolean visible) {
            return ClassFile.this.visitAnnotation(descriptor, visible);
        }

        @Override
        public void visitTypeInsn(int opcode, String type) {
            use(Type.getObjectType(type));
        }

        @Override
        public void visitFieldInsn(int opcode, String owner, String field, String descriptor) {
            use(owner, field + ":" + descriptor);
        }

        @Override
        public void visitMethodInsn(int opcode, String owner, String method, String descriptor, boolean onInterface) {
            use(owner, method + descriptor);
        }

        @Override
        public void visitInvokeDynamicInsn(String method, String descriptor, Handle bootstrap, Object... arguments) {
            use(Type.getType(descriptor));
            List.of(arguments).forEach(ClassFile.this::use);
        }

        @Override
        public void visitLdcInsn(Object value) {
            use(value);
        }

        @Override
        public void visitTryCatchBlock(Label start, Label end, Label handler, String type) {
            if (type != null) {
                usedTypes.add(type);
            }
        }
    }
}
