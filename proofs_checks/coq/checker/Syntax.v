(* Terms and formulas as data, and what they mean.

   A sum or product of several arguments nests to the left, and one of a single argument is marked with Same.
   The constructors after the kernel's own occur only in statements, which keep the form that they were written in. *)

From Coq Require Export List QArith Qreals Lra Lia.
From Flocq Require Import Raux.
From Bounds Require Export Functions Laws.
Export ListNotations.
Open Scope lazy_bool_scope.
Open Scope R_scope.

Inductive unary :=
  | Same | Exp | Ln | Sin | Cos | Abs | Floor | Ceil | Factorial
  | Neg | Sqrt | Log2 | Tan | Sinh | Cosh | Tanh | Raise (n : nat).
Inductive binary := Add | Mul | Pow | Min | Max | Binomial | Sub | Div.
Inductive term :=
  | Num (q : Q) | Var (v : positive) | Index (k : nat) | Pi
  | Un (f : unary) (a : term) | Bin (f : binary) (a b : term) | Sum (body low high : term).

Inductive sign := Positive | Nonnegative | Zero.
Inductive relation := Less | AtMost | Equal | Unequal | AtLeast | Greater.
Inductive formula :=
  | Sign (s : sign) (t : term) | Top | Bottom | And (f g : formula) | Or (f g : formula) | Not (f : formula)
  | All (body : formula) (low high : term)
  | Rel (r : relation) (a b : term) | Whole (t : term).

Definition numeral (q : Q) : R := match Qden q with xH => Qnum q | _ => Q2R q end.

Definition of_unary f x :=
  match f with
  | Same => x | Exp => exp x | Ln => ln x | Sin => sin x | Cos => cos x | Abs => Rabs x | Floor => floor x
  | Ceil => ceil x | Factorial => factorial x | Neg => - x | Sqrt => sqrt x | Log2 => log2 x | Tan => tan x
  | Sinh => sinh x | Cosh => cosh x | Tanh => tanh x | Raise n => x ^ n
  end.

Definition of_binary f x y :=
  match f with
  | Add => x + y | Mul => x * y | Pow => x ** y | Min => Rmin x y | Max => Rmax x y | Binomial => binomial x y
  | Sub => x - y | Div => x / y
  end.

(* A point gives each variable its value. The odd-numbered variables are the integers. *)
Definition point := positive -> R.
Definition integral (p : point) := forall v, exists n : Z, p (xI v) = n.
Definition moved (p : point) v x : point := fun w => if Pos.eqb w v then x else p w.

Fixpoint eval (p : point) (indices : list Z) (t : term) : R :=
  match t with
  | Num q => numeral q
  | Var v => p v
  | Index k => nth k indices 0%Z
  | Pi => PI
  | Un f a => of_unary f (eval p indices a)
  | Bin f a b => of_binary f (eval p indices a) (eval p indices b)
  | Sum body low high => sum (fun i => eval p (i :: indices) body) (eval p indices low) (eval p indices high)
  end.

Definition signed s x := match s with Positive => 0 < x | Nonnegative => 0 <= x | Zero => x = 0 end.

Definition related r x y :=
  match r with
  | Less => x < y | AtMost => x <= y | Equal => x = y | Unequal => x <> y | AtLeast => x >= y | Greater => x > y
  end.

Fixpoint holds (p : point) (indices : list Z) (f : formula) : Prop :=
  match f with
  | Sign s t => signed s (eval p indices t)
  | Top => True
  | Bottom => False
  | And f g => holds p indices f /\ holds p indices g
  | Or f g => holds p indices f \/ holds p indices g
  | Not f => ~ holds p indices f
  | All body low high => forall i : Z, eval p indices low <= i <= eval p indices high -> holds p (i :: indices) body
  | Rel r a b => related r (eval p indices a) (eval p indices b)
  | Whole t => whole (eval p indices t)
  end.

Definition integer (n : Z) := Num (n # 1).

Lemma numeral_value q : numeral q = Q2R q.
Proof. destruct q as [n []]; unfold numeral, Q2R; simpl; lra. Qed.

(* Equality as a test. *)

Scheme Equality for unary.
Scheme Equality for binary.
Scheme Equality for sign.

Fixpoint same (s t : term) : bool :=
  match s, t with
  | Num (a # b), Num (c # d) => Z.eqb a c &&& Pos.eqb b d
  | Var v, Var w => Pos.eqb v w
  | Index j, Index k => Nat.eqb j k
  | Pi, Pi => true
  | Un f a, Un g c => unary_beq f g &&& same a c
  | Bin f a b, Bin g c d => binary_beq f g &&& same b d &&& same a c
  | Sum x a b, Sum y c d => same x y &&& same a c &&& same b d
  | _, _ => false
  end.

Fixpoint alike (f g : formula) : bool :=
  match f, g with
  | Sign r a, Sign s b => sign_beq r s &&& same a b
  | Top, Top | Bottom, Bottom => true
  | And a b, And c d | Or a b, Or c d => alike a c &&& alike b d
  | Not a, Not b => alike a b
  | All x a b, All y c d => alike x y &&& same a c &&& same b d
  | _, _ => false
  end.

(* Take apart the tests and matches by which a function came to succeed. *)
Ltac succeeded :=
  repeat match goal with
  | H : Some _ = Some _ |- _ => injection H; clear H; intros; subst
  | H : true = true |- _ => clear H
  | H : match ?x with _ => _ end = Some _ |- _ => destruct x eqn:?; try discriminate H
  | H : match ?x with _ => _ end = true |- _ => destruct x eqn:?; try discriminate H
  end; subst.

Lemma same_equal s : forall t, same s t = true -> s = t.
Proof.
  induction s; intros [] H; simpl in H; try discriminate; succeeded; repeat f_equal;
    auto using internal_unary_dec_bl, internal_binary_dec_bl;
    now (apply Z.eqb_eq || apply Pos.eqb_eq || apply Nat.eqb_eq).
Qed.

Lemma alike_equal f : forall g, alike f g = true -> f = g.
Proof.
  induction f; intros [] H; simpl in H; try discriminate; succeeded; f_equal;
    auto using internal_sign_dec_bl, same_equal.
Qed.

Ltac equated :=
  succeeded;
  repeat match goal with
  | H : same _ _ = true |- _ => apply same_equal in H
  | H : alike _ _ = true |- _ => apply alike_equal in H
  end; subst.

Fixpoint among f list := match list with [] => false | g :: rest => alike f g ||| among f rest end.

Lemma among_holds {P : formula -> Prop} {f list} : among f list = true -> Forall P list -> P f.
Proof. intros H all. induction all; simpl in H; [easy |]. equated; auto. Qed.

(* The kernel's arithmetic on syntax. *)

Definition negative t := match t with Num q => Num (- q) | _ => Bin Mul (integer (-1)) t end.
Definition minus a b :=
  if same b (integer 0) then a else if same a (integer 0) then negative b else Bin Add a (negative b).
Definition joined f first rest := match rest with [] => Un Same first | _ => fold_left (Bin f) rest first end.
Definition natural t := match t with Num (Zneg _ # _) => None | Num (n # 1) => Some (Z.to_N n) | _ => None end.

Lemma eval_negative p s t : eval p s (negative t) = - eval p s t.
Proof. destruct t; simpl; rewrite ?numeral_value, ?Q2R_opp; lra. Qed.

Lemma eval_minus p s a b : eval p s (minus a b) = eval p s a - eval p s b.
Proof.
  unfold minus.
  destruct (same b (integer 0)) eqn:?, (same a (integer 0)) eqn:?; equated; simpl; rewrite ?eval_negative;
    unfold numeral; simpl; lra.
Qed.

Lemma power_natural {t n} p s x : natural t = Some n -> x ** eval p s t = x ^ N.to_nat n.
Proof. intro H. rewrite <- power_to_natural, N_nat_Z. f_equal. unfold natural in H. now succeeded. Qed.

Fixpoint is_integer t :=
  match t with
  | Num (_ # 1) | Var (xI _) | Index _ | Un (Floor | Ceil | Factorial) _ | Bin Binomial _ _ => true
  | Un (Same | Abs) a => is_integer a
  | Bin (Add | Mul | Min | Max) a b => is_integer a &&& is_integer b
  | Bin Pow a b => match natural b with Some _ => is_integer a | None => false end
  | _ => false
  end.

Lemma integer_value {p t} : integral p -> is_integer t = true -> exists n : Z, eval p [] t = n.
Proof.
  intro. induction t as [| | | | f a IHa | f a IHa b IHb |]; simpl; intro; try discriminate; succeeded; simpl;
    try erewrite power_natural by eassumption; try (destruct IHa as [? ->]; [easy |]);
      try (destruct IHb as [? ->]; [easy |]);
    unfold numeral, floor, ceil, factorial, binomial, Rmin, Rmax; try destruct Rle_dec; simpl;
    rewrite ?INR_IZR_INZ, ?pow_IZR, <- ?plus_IZR, <- ?mult_IZR, <- ?abs_IZR; eauto.
Qed.
